/* A bot in C. Copy this folder into bots/. One line of JSON in, one line of JSON out.
   It reads only the first keep of each position, so it needs no JSON library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Moves on to the value of the next field with this name, and returns it; NULL if there is none. */
static char *next(char **at, const char *name) {
    char *found = strstr(*at, name);
    return found ? *at = found + strlen(name) : NULL;
}

/* The next line, however long it is; NULL at the end of the input. */
static char *read_line(void) {
    static char *line;
    static size_t size;
    for (size_t used = 0;; used += strlen(line + used)) {
        if (used && line[used - 1] == '\n') return line;
        if (size - used < 2 && !(line = realloc(line, size = 2 * size + 4096))) return NULL;
        if (!fgets(line + used, (int)(size - used), stdin)) return NULL;
    }
}

int main(void) {
    for (char *at; (at = read_line());) {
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
