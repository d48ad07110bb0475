/* Much debug information and little code. All is local, so it can be linked many times over. */
#include "measure.h"

#include <future>
#include <iostream>
#include <map>
#include <regex>
#include <unordered_map>

namespace
{

struct Model {
    std::map<std::string, std::vector<double>> fields;
    std::unordered_map<long, std::regex> patterns;
    std::promise<std::wstring> result;
};

struct Step {
    CALLED static void run(const Model *model)
    {
        __asm__ volatile("" : : "r"(model));
    }
};

__attribute__((constructor)) void start()
{
    Step::run(nullptr);
}

} // namespace
