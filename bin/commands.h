/* The subcommands. Each gets its own name as argv[0] and returns an enum exit_status. */
#ifndef FURROW_BIN_COMMANDS_H
#define FURROW_BIN_COMMANDS_H

int command_report(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_recover(int argc, char **argv);
int command_config(int argc, char **argv);
int command_info(int argc, char **argv);

#endif
