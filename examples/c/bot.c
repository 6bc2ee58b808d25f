/* A bot in C. Copy this folder into bots/. One line of JSON in, one line of JSON out.
   It reads only the first keep of each position, so it needs no JSON library. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Moves on to the value of the next field with this name, and returns it; NULL if there is none. */
static char *next(char **at, const char *name) {
    char *found = strstr(*at, name);
    return found ? *at = found + strlen(name) : NULL;
}

int main(void) {
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, stdin) > 0) {
        char *at = line;
        if (!next(&at, "\"positions\":")) {
            puts("{\"ready\": true}");
        } else {
            printf("{\"moves\": [");
            for (const char *comma = ""; next(&at, "\"last_turn\":"); comma = ",") {
                int last_turn = *at == 't';
                int total = atoi(next(&at, "\"total\":"));
                int can_bank = *next(&at, "\"can_bank\":") == 't';
                int would_lead = *next(&at, "\"would_lead\":") == 't';
                int bank = can_bank && (last_turn ? would_lead : total >= 350);
                printf("%s{\"keep\": 0, \"bank\": %s}", comma, bank ? "true" : "false");
            }
            puts("]}");
        }
        fflush(stdout);
    }
    return 0;
}
