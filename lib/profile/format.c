#include "profile/format.h"

const char *const role_names[] = {
#define ROLE(id, name, group, otf2_role, otf2_paradigm) name,
#include "base/roles.def"
#undef ROLE
    NULL};
const char *const ending_names[] = {"exit", "signal", "abrupt", "running", "unknown", NULL};

#define FIELD(type, member) #member, offsetof(struct type, member), sizeof((struct type *)0)->member

const struct profile_field node_fields[] = {{FIELD(profile_node, parent), true},
                                            {FIELD(profile_node, region), false},
                                            {FIELD(profile_node, calls), false},
                                            {FIELD(profile_node, total_ns), false}};
const struct profile_field site_use_fields[] = {{FIELD(profile_site_use, site), false},
                                                {FIELD(profile_site_use, calls), false},
                                                {FIELD(profile_site_use, total_ns), false},
                                                {FIELD(profile_site_use, bytes), false}};
const struct profile_field messages_fields[] = {{FIELD(profile_messages, receiver), false},
                                                {FIELD(profile_messages, size_class), false},
                                                {FIELD(profile_messages, count), false},
                                                {FIELD(profile_messages, bytes), false}};
const struct profile_field muted_field = {"muted", 0, sizeof(uint32_t), false};
const struct profile_field totals_field = {"totals", 0, sizeof(uint64_t), false};
