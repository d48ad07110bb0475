/* Numbers and users' text, made fit to show. Nothing here depends on the locale. */
#ifndef FURROW_BASE_TEXT_H
#define FURROW_BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define NUMBER_TEXT_SIZE 32

/* A buffer that lasts to the end of the enclosing block: format_bytes(NUMBER_TEXT, size). */
#define NUMBER_TEXT ((char[NUMBER_TEXT_SIZE]){})

/* These return `buffer`, allocate nothing and are async-signal-safe. */
char *format_bytes(char buffer[NUMBER_TEXT_SIZE], uint64_t bytes); /* 512 B, 1.50 MiB */
char *format_duration(char buffer[NUMBER_TEXT_SIZE], uint64_t ns); /* 12.3 ms, 2h 05m */
char *format_count(char buffer[NUMBER_TEXT_SIZE], uint64_t count); /* 1,234,567 */

/* These write no NUL, and return the end. put_digits() pads with zeros to exactly `count`. */
char *put_number(char *to, uint64_t number);
char *put_digits(char *to, uint64_t number, size_t count);

/* The length of the character that `text` starts with, or 0 if that is not valid UTF-8. */
size_t text_decode(const char *text, uint32_t *character);

/* In every style a byte that is not UTF-8 becomes the four characters \xNN. */
enum text_style {
    TEXT_PLAIN,    /* all else stays */
    TEXT_TERMINAL, /* control characters are spelt out too */
    TEXT_JSON,     /* a string, with its quotes */
    TEXT_CSV,      /* as for a terminal, in quotes, and never taken for a spreadsheet formula */
};

/* For the caller to free. These three allocate through base/memory.h. */
char *text_escape(const char *text, enum text_style style);
void text_write(FILE *out, const char *text, enum text_style style);
void write_json_text(FILE *out, const char *before, const char *text);

#endif
