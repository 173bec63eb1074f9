/* robot.py in plain C: drives up to the wall of park.json, and slows down as it comes near.
 *
 *   cc -o robot examples/robot.c          (on Windows, add -lws2_32)
 *   posetape trials examples/park.json --seeds 0..10 --program ./robot
 *
 * Only `dial`, `hear` and `say` know of sockets. On a real robot, the same loop can run over a serial line.
 */
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#define close closesocket
#else
#define _POSIX_C_SOURCE 200112L
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double MARGIN_M = 0.05;
static const double GAIN = 2.0; /* metres per second, for each metre left */

/* A connected socket, or -1. */
static int dial(const char *host, const char *port)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int link = -1;
#ifdef _WIN32
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
#endif
    if (getaddrinfo(host, port, &hints, &found) != 0)
        return -1;
    for (struct addrinfo *each = found; each && link < 0; each = each->ai_next) {
        link = (int)socket(each->ai_family, each->ai_socktype, each->ai_protocol);
        if (link >= 0 && connect(link, each->ai_addr, each->ai_addrlen) != 0) {
            close(link);
            link = -1;
        }
    }
    freeaddrinfo(found);
    return link;
}

/* Reads one line, cut to fit. Returns 0 once the simulator has hung up. */
static int hear(int link, char *line, size_t size)
{
    size_t length = 0;
    char byte = 0;
    while (byte != '\n') {
        if (recv(link, &byte, 1, 0) != 1)
            return 0;
        if (length + 1 < size)
            line[length++] = byte;
    }
    line[length] = 0;
    return 1;
}

/* Call it once per step: two small writes in a row make TCP wait. */
static void say(int link, const char *lines)
{
    send(link, lines, strlen(lines), 0);
}

static int is_named(const char *line, const char *name)
{
    return strncmp(line, name, strlen(name)) == 0 && line[strlen(name)] == ' ';
}

int main(int argc, char **argv)
{
    const char *host = argc == 3 ? argv[1] : getenv("POSETAPE_HOST");
    const char *port = argc == 3 ? argv[2] : getenv("POSETAPE_PORT");
    int link = host && port ? dial(host, port) : -1;
    if (link < 0) {
        fprintf(stderr, "cannot connect; usage: %s HOST PORT\n", argv[0]);
        return 1;
    }
    char line[4096];
    double distance_m = 0;

    /* A step of no ticks brings the first readings. */
    say(link, "hello\nstep ticks:i=0\n");
    while (hear(link, line, sizeof line)) {
        if (is_named(line, "front")) {
            sscanf(line, "front distance:f=%lf", &distance_m);
        } else if (is_named(line, "clock")) {
            double speed = GAIN * (distance_m - MARGIN_M);
            snprintf(line, sizeof line, "drive left:f=%.17g right:f=%.17g\nstep ticks:i=12\n", speed, speed);
            say(link, line);
        } else if (is_named(line, "end")) {
            fputs(line, stdout);
            return 0;
        } else if (is_named(line, "error")) {
            fputs(line, stderr);
            return 1;
        }
    }
    fprintf(stderr, "the simulator hung up\n");
    return 1;
}
