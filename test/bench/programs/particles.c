/* particles STEPS: Lennard-Jones particles with neighbour lists, in OpenMP loops. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 20, COUNT = SIDE * SIDE * SIDE, MOST_NEIGHBOURS = 128, STEPS_PER_LIST = 100 };

static const double spacing = 1.12, reach = 2.8, time_step = 0.002;

struct vector {
    double x, y, z;
};

static struct particle {
    struct vector position, velocity;
    int neighbour_count, neighbours[MOST_NEIGHBOURS];
} particles[COUNT];

static struct vector add_scaled(struct vector a, double factor, struct vector b)
{
    return (struct vector){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static double square(struct vector a)
{
    return a.x * a.x + a.y * a.y + a.z * a.z;
}

/* Hot and short, and a real call, as if it were in another file. */
__attribute__((noinline)) static double force_factor(double distance_squared)
{
    double inverse = 1 / distance_squared, sixth = inverse * inverse * inverse;
    return 48 * inverse * sixth * (sixth - 0.5);
}

__attribute__((noinline)) static void find_neighbours(struct particle *self)
{
    self->neighbour_count = 0;
    for (int j = 0; j < COUNT && self->neighbour_count < MOST_NEIGHBOURS; j++)
        if (&particles[j] != self &&
            square(add_scaled(self->position, -1, particles[j].position)) < reach * reach)
            self->neighbours[self->neighbour_count++] = j;
}

__attribute__((noinline)) static void accelerate(struct particle *self)
{
    for (int n = 0; n < self->neighbour_count; n++) {
        struct vector apart =
            add_scaled(self->position, -1, particles[self->neighbours[n]].position);
        self->velocity = add_scaled(self->velocity, time_step * force_factor(square(apart)), apart);
    }
}

__attribute__((noinline)) static void step(long number)
{
#pragma omp parallel
    {
#pragma omp for
        for (int i = 0; i < COUNT; i++) {
            if (number % STEPS_PER_LIST == 0)
                find_neighbours(&particles[i]);
            accelerate(&particles[i]);
        }
#pragma omp for
        for (int i = 0; i < COUNT; i++)
            particles[i].position =
                add_scaled(particles[i].position, time_step, particles[i].velocity);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    for (int i = 0; i < COUNT; i++) {
        int column = i % SIDE, row = i / SIDE % SIDE, layer = i / SIDE / SIDE;
        particles[i].position = (struct vector){spacing * column + 0.02 * sin(i), spacing * row,
                                                spacing * layer + 0.02 * cos(i)};
    }
    for (long number = 0, steps = strtol(argv[1], NULL, 10); number < steps; number++)
        step(number);
    double energy = 0;
    for (int i = 0; i < COUNT; i++)
        energy += square(particles[i].velocity) / 2;
    printf("result %.9g\n", energy);
    return 0;
}
