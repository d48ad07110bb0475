#include "runtime/x86.h"

#include <stdint.h>
#include <string.h>

/* What follows each opcode:
 *   .  nothing      1 2 4  an immediate of that size    z  one of 2 or 4    q  one of 2, 4 or 8
 *   m  a ModRM      b Z    a ModRM, then 1 or z         t T  the same, for the test forms only
 *   a  an address   p  another opcode: this is a prefix  0  a second opcode byte
 *   v V E  a VEX prefix of 2 or 3 bytes, or an EVEX      ?  not known */
static const char one_byte[] = "mmmm1z??mmmm1z?0"
                               "mmmm1z??mmmm1z??"
                               "mmmm1zp?mmmm1zp?"
                               "mmmm1zp?mmmm1zp?"
                               "pppppppppppppppp"
                               "................"
                               "??EmppppzZ1b...."
                               "1111111111111111"
                               "bZ?bmmmmmmmmmmmm"
                               "..........?....."
                               "aaaa....1z......"
                               "11111111qqqqqqqq"
                               "bb2.VvbZ?.2..1?."
                               "mmmm???.mmmmmmmm"
                               "1111111144?1...."
                               "p.pp..tT......mm";
static const char two_byte[] = "mmmm?.....?.?m.?"
                               "mmmmmmmmmmmmmmmm"
                               "mmmm????mmmmmmmm"
                               "......?.????????"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "bbbbmmm.mm??mmmm"
                               "4444444444444444"
                               "mmmmmmmmmmmmmmmm"
                               "...mbm??...mbmmm"
                               "mmmmmmmmmmbmmmmm"
                               "mmbmbbbm........"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmm";

enum { REX_W = 8, REX_R = 4, REX_B = 1, OPERAND_SIZE_PREFIX = 0x66, RDI = 7 };

static size_t modrm_length(const unsigned char *modrm)
{
    unsigned mode = modrm[0] >> 6;
    bool has_index = mode != 3 && (modrm[0] & 7) == 4;
    bool has_no_base = mode == 0 && (modrm[has_index] & 7) == 5;
    return 1U + has_index + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

/* Moves past the opcode, and returns its letter. */
static char read_opcode(const unsigned char **next)
{
    const unsigned char *first = (*next)++;
    char form = one_byte[*first];
    unsigned map = 1;
    if (form == '0' && (first[1] == 0x38 || first[1] == 0x3a)) {
        map = *(*next)++ == 0x38 ? 2 : 3;
    } else if (form == 'v' || form == 'V' || form == 'E') {
        map = form == 'v' ? 1 : first[1] & 7;
        *next += form == 'v' ? 1 : form == 'V' ? 2 : 3;
    } else if (form != '0') {
        return form;
    }
    unsigned char opcode = *(*next)++;
    if (map != 1)
        return map == 3 ? 'b' : 'm';
    return form == 'E' && opcode >= 0x78 && opcode <= 0x7b ? 'm' : two_byte[opcode];
}

size_t x86_length(const unsigned char *instruction)
{
    const unsigned char *next = instruction;
    bool is_narrow = false;
    bool is_wide = false;
    for (; one_byte[*next] == 'p'; next++) {
        is_narrow |= *next == OPERAND_SIZE_PREFIX;
        is_wide = *next >> 4 == 4 && *next & REX_W;
    }
    size_t word = is_narrow && !is_wide ? 2 : 4;
    char form = read_opcode(&next);
    size_t head = (size_t)(next - instruction);
    switch (form) {
    case '.':
        return head;
    case '1':
    case '2':
    case '4':
        return head + (size_t)(form - '0');
    case 'z':
        return head + word;
    case 'q':
        return head + (is_wide ? 8 : word);
    case 'a':
        return head + 8;
    case 'm':
    case 'b':
    case 'Z':
        return head + modrm_length(next) + (form == 'm' ? 0 : form == 'b' ? 1 : word);
    case 't':
    case 'T':
        return head + modrm_length(next) + (*next >> 3 & 6 ? 0 : form == 't' ? 1 : word);
    default:
        return 0;
    }
}

/* By lea or by any kind of mov. */
static bool sets_first_argument(const unsigned char *instruction)
{
    unsigned rex = *instruction >> 4 == 4 ? *instruction++ : 0;
    if (instruction[0] == 0x8d || instruction[0] == 0x8b)
        return !(rex & REX_R) && (instruction[1] >> 3 & 7) == RDI;
    if (instruction[0] == 0x89 || instruction[0] == 0xc7)
        return !(rex & REX_B) && instruction[1] >> 6 == 3 && (instruction[1] & 7) == RDI;
    return !(rex & REX_B) && instruction[0] == 0xb8 + RDI;
}

static bool may_choose_argument(const unsigned char *instruction)
{
    instruction += *instruction >> 4 == 4;
    return instruction[0] == 0x0f && instruction[1] >> 4 == 4; /* a conditional move */
}

static const unsigned char *jump_target(const unsigned char *instruction, const unsigned char *end)
{
    if (instruction[0] == 0xeb || instruction[0] >> 4 == 7)
        return end + (int8_t)end[-1];
    if (instruction[0] != 0xe9 && (instruction[0] != 0x0f || instruction[1] >> 4 != 8))
        return NULL;
    int32_t distance;
    memcpy(&distance, end - sizeof distance, sizeof distance);
    return end + distance;
}

bool x86_has_own_argument(const struct x86_function *function, const unsigned char *site)
{
    const unsigned char *setter = NULL;
    const unsigned char *next = function->start;
    const unsigned char *end = next + function->size;
    for (size_t length; next < site && (length = function->length(next, function->context));
         next += length) {
        if (sets_first_argument(next))
            setter = next;
        else if (may_choose_argument(next))
            setter = NULL;
    }
    /* The linker may have put a prefix in front of the site's opcode. */
    if (!setter || (next != site && site[-1] != 0x67))
        return false;
    next = function->start;
    for (size_t length; next < end && (length = function->length(next, function->context));
         next += length) {
        const unsigned char *target = jump_target(next, next + length);
        if (target > setter && target <= site)
            return false;
    }
    return next == end;
}
