#include "shapes.hpp"

int geometry::Square::area() const
{
    return side * side;
}

namespace
{
int scale(int value)
{
    return value;
}

int scale(double value)
{
    return static_cast<int>(value);
}
} // namespace

int main()
{
    geometry::Square square(2);
    return square.area() - geometry::twice(scale(1) + scale(1.0));
}
