/* Each prints a file that is made from the tables of commands and options. */
#ifndef CLI_GENERATORS_H
#define CLI_GENERATORS_H

#include "command.h"

void print_man_page(void);
void print_bash_completions(void);
void print_zsh_completions(void);
void print_fish_completions(void);
void print_thumbnailer(void);
void print_mime_types(void);

#endif
