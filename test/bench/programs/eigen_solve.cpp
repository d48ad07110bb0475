// eigen_solve N: Poisson's equation on an N by N grid, by Eigen's conjugate gradients.
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Matrix = Eigen::SparseMatrix<double>;

static Matrix laplacian(int side)
{
    std::vector<Eigen::Triplet<double>> entries;
    int size = side * side;
    for (int i = 0; i < size; i++) {
        entries.emplace_back(i, i, 4);
        if (i % side > 0)
            entries.emplace_back(i, i - 1, -1);
        if (i >= side)
            entries.emplace_back(i, i - side, -1);
    }
    Matrix lower(size, size);
    lower.setFromTriplets(entries.begin(), entries.end());
    return lower;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    Matrix matrix = laplacian(static_cast<int>(std::strtol(argv[1], nullptr, 10)));
    Eigen::ConjugateGradient<Matrix, Eigen::Lower> solver(matrix);
    Eigen::VectorXd solution = solver.solve(Eigen::VectorXd::Ones(matrix.rows()));
    std::printf("result %.9g\n", solution.sum());
    return solver.info() != Eigen::Success;
}
