/* `ping PORT COUNT` times COUNT steps. `ping` alone is the barest server that could answer them. */
#define _GNU_SOURCE

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static char bytes[1 << 16];

static void say(int link, const char *text)
{
    if (write(link, text, strlen(text)) < 0)
        exit(1);
}

static void await_clock(int link)
{
    for (size_t held = 0; !held || bytes[held - 1] != '\n' || !memmem(bytes, held, "clock ", 6);) {
        ssize_t length = read(link, bytes + held, sizeof bytes - held);
        if (length <= 0)
            exit(1);
        held += length;
    }
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *any = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int link = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
    setsockopt(link, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    if (argc != 3) {
        if (bind(link, any, size) || listen(link, 1) || getsockname(link, any, &size))
            return 1;
        fprintf(stderr, "Listening on 127.0.0.1:%d\n", ntohs(address.sin_port));
        link = accept(link, NULL, NULL);
        while (read(link, bytes, sizeof bytes) > 0)
            say(link, "clock tick:i=12345 time:f=51.4375\n");
        return 0;
    }
    address.sin_port = htons(atoi(argv[1]));
    if (connect(link, any, size))
        return 1;
    say(link, "hello\nstep ticks:i=0\n");
    await_clock(link);
    double start_s = now_s();
    for (int left = atoi(argv[2]); left > 0; left--) {
        say(link, "step ticks:i=1\n");
        await_clock(link);
    }
    printf("%f\n", now_s() - start_s);
}
