#include "profile/format.h"

const char *const role_names[] = {
#define ROLE(id, name, group, otf2_role, otf2_paradigm) name,
#include "base/roles.def"
#undef ROLE
    NULL};
const char *const ending_names[] = {"exit", "signal", "abrupt", "running", "unknown", NULL};

const struct profile_field node_fields[] = {
    COLUMN(profile_node, "parent", parent, REFERS_TO_PATH), PLAIN_COLUMN(profile_node, region),
    PLAIN_COLUMN(profile_node, calls), PLAIN_COLUMN(profile_node, total_ns)};
const struct profile_field site_use_fields[] = {
    PLAIN_COLUMN(profile_site_use, site), PLAIN_COLUMN(profile_site_use, calls),
    PLAIN_COLUMN(profile_site_use, total_ns), PLAIN_COLUMN(profile_site_use, bytes)};
const struct profile_field messages_fields[] = {
    PLAIN_COLUMN(profile_messages, receiver), PLAIN_COLUMN(profile_messages, size_class),
    PLAIN_COLUMN(profile_messages, count), PLAIN_COLUMN(profile_messages, bytes)};
const struct profile_field muted_field = {"muted", 0, sizeof(uint32_t), REFERS_TO_NOTHING};
const struct profile_field totals_field = {"totals", 0, sizeof(uint64_t), REFERS_TO_NOTHING};
