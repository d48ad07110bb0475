#pragma once

namespace geometry
{
struct Square {
    explicit Square(int length) : side(length)
    {
    }
    int area() const;
    int side;
};

template <typename Number> Number twice(Number value)
{
    return value + value;
}
} // namespace geometry
