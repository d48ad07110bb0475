/* The subcommands. Each gets its own name as argv[0] and returns an enum exit_status. */
#ifndef FURROW_BIN_COMMANDS_H
#define FURROW_BIN_COMMANDS_H

int command_wrap(int argc, char **argv);
int command_run(int argc, char **argv);
int command_report(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_analyze(int argc, char **argv);
int command_check(int argc, char **argv);
int command_export(int argc, char **argv);
int command_recover(int argc, char **argv);
int command_config(int argc, char **argv);
int command_counters(int argc, char **argv);
int command_info(int argc, char **argv);

/* What --help prints. The build makes these from the pages in share/man. */
extern const char usage_furrow[], usage_wrap[], usage_run[], usage_report[], usage_dump[],
    usage_diff[], usage_analyze[], usage_check[], usage_export[], usage_recover[], usage_config[],
    usage_counters[], usage_info[];

/* For a struct complaints. */
void say_complaint(const char *sentence);

/* For commands that have commands of their own. */
struct guess;
int unknown_command(const char *parent, const struct guess *guess);
bool asks_for_help(const char *argument);

#endif
