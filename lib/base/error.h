/* How functions report failure: they return false or NULL and leave one sentence for the user. */
#ifndef FURROW_BASE_ERROR_H
#define FURROW_BASE_ERROR_H

enum exit_status { EXIT_FINE = 0, EXIT_ANSWER_IS_NO = 1, EXIT_CANNOT = 2 };

struct error {
    char text[1024];
};

/* Always false, so that `return fail(...)` ends a function. "%m" gives errno's text. */
bool fail(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
