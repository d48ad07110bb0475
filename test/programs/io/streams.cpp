// Copies the numbers of its standard input to a file, and from there to its standard output.
#include <fstream>
#include <iostream>

static void copy_numbers(std::istream &from, std::ostream &to)
{
    for (long number; from >> number;)
        to << number << '\n';
}

int main()
{
    std::ofstream written("data");
    copy_numbers(std::cin, written);
    written.close();
    std::ifstream read("data");
    copy_numbers(read, std::cout);
}
