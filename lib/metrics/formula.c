#include "metrics/formula.h"

#include "base/memory.h"
#include "config/options.h"
#include "config/spelling.h"
#include "metrics/names.h"

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <muParserDLL.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* muparser brings libstdc++ and libgomp, whose loading would slow down every run's finish. */
static struct {
    typeof(mupCreate) *create;
    typeof(mupRelease) *release;
    typeof(mupDefineVar) *define;
    typeof(mupSetExpr) *set;
    typeof(mupEval) *evaluate;
    typeof(mupError) *failed;
    typeof(mupGetErrorMsg) *message;
} muparser;

/* The inputs are the counters, then time, then calls. muparser knows used[i] as `_i`. */
struct formula {
    muParserHandle_t parser;
    size_t counter_count;
    size_t *used, used_count;
    double *values; /* of the used inputs */
    bool always_divides_by_zero;
};

struct compilation {
    struct formula *formula;
    const char *const *counters;
    struct short_text variable;
};

static bool load_muparser(struct error *error)
{
    if (muparser.create)
        return true;
    void *library = dlopen(MUPARSER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail(error, "formulas need muparser: %s", dlerror());
    muparser.create = dlsym(library, "mupCreate");
    muparser.release = dlsym(library, "mupRelease");
    muparser.define = dlsym(library, "mupDefineVar");
    muparser.set = dlsym(library, "mupSetExpr");
    muparser.evaluate = dlsym(library, "mupEval");
    muparser.failed = dlsym(library, "mupError");
    muparser.message = dlsym(library, "mupGetErrorMsg");
    return true;
}

static const char *input_name(const struct compilation *compilation, size_t input)
{
    size_t count = compilation->formula->counter_count;
    return input < count ? compilation->counters[input] : input == count ? TIME_NAME : CALLS_NAME;
}

static bool use_input(const struct compilation *compilation, const char *name, struct error *error)
{
    struct formula *formula = compilation->formula;
    struct guess guess = {.word = name};
    for (size_t input = formula->counter_count + 2; input-- > 0;) {
        if (strcmp(name, input_name(compilation, input)) == 0) {
            if (!formula_uses(formula, input))
                *APPEND(formula->used, formula->used_count) = input;
            return true;
        }
        guess_consider(&guess, input_name(compilation, input));
    }
    struct short_text shown, nearest;
    if (guess.nearest)
        return fail(error, "this run has no counter %s; did you mean %s?", excerpt(name, &shown),
                    excerpt(guess.nearest, &nearest));
    return fail(error, "this run has no counter %s; name it in FURROW_COUNTERS and run again",
                excerpt(name, &shown));
}

static const char *variable_name(size_t number, struct short_text *scratch)
{
    snprintf(scratch->text, sizeof scratch->text, "_%zu", number);
    return scratch->text;
}

static const char *variable_for(void *context, const char *name)
{
    struct compilation *compilation = context;
    size_t number = 0;
    while (strcmp(name, input_name(compilation, compilation->formula->used[number])) != 0)
        number++;
    return variable_name(number, &compilation->variable);
}

static bool check_function(const char *name, struct error *error)
{
    static const char *const functions[] = {"abs", "avg", "exp",  "ln",   "log2", "log10",
                                            "max", "min", "rint", "sqrt", "sum"};
    struct guess guess = {.word = name};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i]) == 0)
            return true;
        guess_consider(&guess, functions[i]);
    }
    if (guess.nearest)
        return fail(error, "unknown function %s; did you mean %s?", name, guess.nearest);
    return fail(error, "unknown function %s; to multiply, write a *", name);
}

/* muparser also takes strings, assignments and lists of results, and `1,5` would give 5. */
static bool check_signs(const char *plain, struct error *error)
{
    int depth = 0;
    for (const char *next = plain; *next;) {
        size_t length = word_length(next);
        struct short_text word, shown;
        snprintf(word.text, sizeof word.text, "%.*s", length ? (int)length : 1, next);
        if (length && next[length] == '(' && !check_function(word.text, error))
            return false;
        if (strchr("<>=!", *next) && next[1] == '=')
            length = 2;
        depth += (*next == '(') - (*next == ')');
        if (!length &&
            !strchr(depth > 0 ? "+-*/^()<>?:&|. \t\r\n," : "+-*/^()<>?:&|. \t\r\n", *next))
            return fail(error, "unexpected \"%s\"", excerpt(word.text, &shown));
        next += length ? length : 1;
    }
    return depth == 0 || fail(error, "a \"%c\" is missing", depth > 0 ? ')' : '(');
}

/* Positions are those of the rewritten text, where every name is in parentheses. */
static bool fail_as_muparser(const char *message, struct error *error)
{
    if (strncmp(message, "Unexpected parenthesis \"(\"", strlen("Unexpected parenthesis \"(\"")) ==
        0)
        return fail(error, "an operator is missing between two values");
    const char *position = strstr(message, " found at position");
    position = position ? position : strstr(message, " at position");
    position = position ? position : strstr(message, " at expression position");
    return fail(error, "%.*s", (int)(position ? (size_t)(position - message) : strlen(message)),
                message);
}

static bool parse(struct formula *formula, const char *plain, struct error *error)
{
    formula->parser = must(muparser.create(muBASETYPE_FLOAT));
    formula->values = allocate(formula->used_count + 1, sizeof *formula->values);
    for (size_t i = 0; i < formula->used_count; i++) {
        struct short_text variable;
        formula->values[i] = NAN;
        muparser.define(formula->parser, variable_name(i, &variable), &formula->values[i]);
    }
    muparser.set(formula->parser, plain);
    /* The first evaluation parses, and computes what is constant. */
    feclearexcept(FE_DIVBYZERO);
    muparser.evaluate(formula->parser);
    formula->always_divides_by_zero = fetestexcept(FE_DIVBYZERO);
    return !muparser.failed(formula->parser) ||
           fail_as_muparser(muparser.message(formula->parser), error);
}

static bool compile(struct compilation *compilation, const char *text, struct error *error)
{
    char plain[4 * FORMULA_SIZE];
    for (struct name_walk walk = {.rest = text}; next_name(&walk);)
        if (!use_input(compilation, walk.name, error))
            return false;
    if (!replace_names(text, variable_for, compilation, plain, sizeof plain))
        return fail(error, "the formula is too long");
    struct error cause;
    struct short_text shown;
    return load_muparser(error) &&
           ((check_signs(plain, &cause) && parse(compilation->formula, plain, &cause)) ||
            fail(error, "cannot read the formula \"%s\": %s", excerpt(text, &shown), cause.text));
}

struct formula *formula_compile(const char *text, const char *const *counters, size_t counter_count,
                                struct error *error)
{
    struct formula *formula = allocate(1, sizeof *formula);
    formula->counter_count = counter_count;
    if (compile(&(struct compilation){.formula = formula, .counters = counters}, text, error))
        return formula;
    formula_free(formula);
    return NULL;
}

bool formula_check(const char *text, struct error *error)
{
    char **counters = NULL;
    size_t count = 0;
    for (struct name_walk walk = {.rest = text}; next_counter(&walk);)
        *APPEND(counters, count) = copy_text(walk.name);
    struct formula *formula = formula_compile(text, (const char *const *)counters, count, error);
    bool is_right = formula;
    formula_free(formula);
    while (count > 0)
        free(counters[--count]);
    free(counters);
    return is_right;
}

bool formula_uses(const struct formula *formula, size_t counter)
{
    for (size_t i = 0; i < formula->used_count; i++)
        if (formula->used[i] == counter)
            return true;
    return false;
}

double formula_evaluate(struct formula *formula, const double *counters, double seconds,
                        double calls)
{
    size_t count = formula->counter_count;
    for (size_t i = 0; i < formula->used_count; i++) {
        size_t input = formula->used[i];
        formula->values[i] = input < count ? counters[input] : input == count ? seconds : calls;
        if (isnan(formula->values[i]))
            return NAN;
    }
    /* The flags remember what 1 / (1 / 0) or min(1, 0 / 0) would hide. Clearing them is slow. */
    const int undefined = FE_DIVBYZERO | FE_INVALID;
    if (fetestexcept(undefined))
        feclearexcept(undefined);
    double result = muparser.evaluate(formula->parser);
    return formula->always_divides_by_zero || fetestexcept(undefined) || !isfinite(result) ? NAN
                                                                                           : result;
}

void formula_free(struct formula *formula)
{
    if (!formula)
        return;
    if (formula->parser)
        muparser.release(formula->parser);
    free(formula->used);
    free(formula->values);
    free(formula);
}
