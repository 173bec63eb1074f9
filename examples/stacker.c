/* Drives the builder of the built-in scenario `stacker` as firmware would: it sets duty cycles, and knows where it is
 * only from two encoders and a gyroscope.
 *
 *   cc -o stacker examples/stacker.c          (on Windows, add -lws2_32)
 *   posetape trials stacker --seeds 0..10 --program ./stacker
 *
 * It uses no trigonometry, so it plays the same match on every platform.
 */
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#define _POSIX_C_SOURCE 200112L
#include <netdb.h>
#include <sys/socket.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The robot, as its drawings give it. The scenario varies the real one a little. */
static const double COUNTS_PER_M = 20000, ENCODER_SPACING_M = 0.28, WHEEL_SPACING_M = 0.24, FREE_SPEED_M_S = 1;
static const double REACH_M = 0.19; /* from the axle to the cans in its hands */

static const int PERIOD_TICKS = 4;
static const double PERIOD_S = 4.0 / 240;
/* Gentle enough for a plank that only friction holds. */
static const double TOP_SPEED_M_S = 0.4, ACCELERATION_M_S2 = 1, TOP_TURN_RAD_S = 2, TURN_ACCELERATION_RAD_S2 = 8;

typedef struct {
    double x, y;
} Vector;

static const Vector EAST = {1, 0}, SOUTH = {0, -1}, WEST = {-1, 0};

static int simulator;
static char commands[512]; /* for the next step */

static Vector position = {-1.2, 0.15}, heading = {1, 0};
static long counts[2];
static double speed, turn_rate;               /* as measured */
static double wanted_speed, wanted_turn_rate; /* as ramped */

static void fail(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static void dial(const char *host, const char *port)
{
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM}, *found;
#ifdef _WIN32
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
#endif
    if (!host || !port || getaddrinfo(host, port, &hints, &found) != 0)
        fail("usage: stacker HOST PORT");
    simulator = (int)socket(found->ai_family, found->ai_socktype, found->ai_protocol);
    if (simulator < 0 || connect(simulator, found->ai_addr, found->ai_addrlen) != 0)
        fail("cannot connect");
    freeaddrinfo(found);
}

/* The next line, cut to fit. */
static const char *hear(void)
{
    static char buffer[4096], line[1024];
    static long next, filled;
    size_t length = 0;
    do {
        if (next == filled) {
            next = 0;
            filled = (long)recv(simulator, buffer, sizeof buffer, 0);
            if (filled <= 0)
                fail("the simulator hung up");
        }
        if (length + 1 < sizeof line)
            line[length++] = buffer[next];
    } while (buffer[next++] != '\n');
    line[length] = 0;
    return line;
}

static double clamp(double value, double most)
{
    return value > most ? most : value < -most ? -most : value;
}

static int is_within(double value, double most)
{
    return clamp(value, most) == value;
}

static double dot(Vector one, Vector other)
{
    return one.x * other.x + one.y * other.y;
}

/* Positive if `other` is to the left of `one`. */
static double cross(Vector one, Vector other)
{
    return one.x * other.y - one.y * other.x;
}

/* Turns a unit vector by a small angle, and keeps its length. */
static Vector turned(Vector vector, double angle_rad)
{
    double tangent = angle_rad / 2, scale = 1 + tangent * tangent;
    double cosine = (1 - tangent * tangent) / scale, sine = 2 * tangent / scale;
    return (Vector){vector.x * cosine - vector.y * sine, vector.x * sine + vector.y * cosine};
}

/* Sends the commands, lets one period pass, and moves the pose by what the sensors say of it. */
static void step(void)
{
    long now[2] = {counts[0], counts[1]};
    double gyroscope = 0;
    char lines[sizeof commands + 32];
    /* One write for each step: two small ones in a row make TCP wait. */
    send(simulator, lines, snprintf(lines, sizeof lines, "%sstep ticks:i=%d\n", commands, PERIOD_TICKS), 0);
    commands[0] = 0;
    for (const char *line = hear(); strncmp(line, "clock ", 6) != 0; line = hear()) {
        sscanf(line, "left_encoder count:i=%ld", &now[0]);
        sscanf(line, "right_encoder count:i=%ld", &now[1]);
        sscanf(line, "imu %*s %*s %*s %*s %*s gz:f=%lf", &gyroscope);
        if (strncmp(line, "error ", 6) == 0)
            fail(line);
        if (strncmp(line, "end ", 4) == 0) {
            fputs(line, stdout);
            exit(0);
        }
    }
    double left_m = (double)(now[0] - counts[0]) / COUNTS_PER_M, right_m = (double)(now[1] - counts[1]) / COUNTS_PER_M;
    memcpy(counts, now, sizeof counts);
    speed = (left_m + right_m) / 2 / PERIOD_S;
    turn_rate = (right_m - left_m) / ENCODER_SPACING_M / PERIOD_S;
    /* Two encoders that differ by a thousandth would be a degree off within five metres. The gyroscope is better. */
    heading = turned(heading, gyroscope * PERIOD_S / 2);
    position.x += heading.x * speed * PERIOD_S;
    position.y += heading.y * speed * PERIOD_S;
    heading = turned(heading, gyroscope * PERIOD_S / 2);
}

/* One period of the speed loop: the duty cycle that the speed needs without a load, and more for what it lacks. */
static void drive(double to_speed, double to_turn_rate)
{
    wanted_speed += clamp(clamp(to_speed, TOP_SPEED_M_S) - wanted_speed, ACCELERATION_M_S2 * PERIOD_S);
    wanted_turn_rate += clamp(clamp(to_turn_rate, TOP_TURN_RAD_S) - wanted_turn_rate, TURN_ACCELERATION_RAD_S2 * PERIOD_S);
    double ahead = (wanted_speed + 2 * (wanted_speed - speed)) / FREE_SPEED_M_S;
    double aside = (wanted_turn_rate + (wanted_turn_rate - turn_rate) / 2) * WHEEL_SPACING_M / 2 / FREE_SPEED_M_S;
    size_t used = strlen(commands);
    snprintf(commands + used, sizeof commands - used, "drive left_pwm:f=%.4f right_pwm:f=%.4f\n", ahead - aside,
             ahead + aside);
    step();
}

/* Goes forward or backward to a point, along the line through it that runs in `direction`. */
static void go(Vector goal, Vector direction)
{
    for (;;) {
        Vector left = {goal.x - position.x, goal.y - position.y};
        if (is_within(dot(left, direction), 0.003) && is_within(speed, 0.02))
            return;
        drive(3 * dot(left, direction), 6 * cross(heading, direction) + 40 * speed * cross(direction, left));
    }
}

/* Turns on the spot, by no more than a right angle. */
static void face(Vector direction)
{
    while (!is_within(cross(heading, direction), 0.005))
        drive(0, 5 * cross(heading, direction));
}

static void act(const char *lines, double wait_s)
{
    strcpy(commands, lines);
    for (double waited_s = 0; waited_s < wait_s; waited_s += PERIOD_S)
        drive(0, 0);
}

/* Puts the cans and the plank at `first_x` on those at `second_x`, then takes both levels to `site_x`. */
static void build(Vector direction, double y, double first_x, double second_x, double site_x)
{
    const char *take = "left_hand close:b=1\nright_hand close:b=1\n", *drop = "left_hand close:b=0\nright_hand close:b=0\n";
    double reach_m = REACH_M * direction.x;
    go((Vector){first_x - reach_m, y}, direction);
    act(take, 0.1);
    act("lift position:f=0.14\n", 0.7);
    go((Vector){second_x - reach_m, y}, direction);
    act("lift position:f=0.127\n", 0.3);
    act(drop, 0.1);
    act("lift position:f=0\n", 0.7);
    act(take, 0.1);
    act("lift position:f=0.01\n", 0.2);
    go((Vector){site_x - reach_m, y}, direction);
    act("lift position:f=0\n", 0.3);
    act(drop, 0.1);
    go((Vector){site_x - 2 * reach_m, y}, direction);
}

int main(int argc, char **argv)
{
    dial(argc == 3 ? argv[1] : getenv("POSETAPE_HOST"), argc == 3 ? argv[2] : getenv("POSETAPE_PORT"));
    act("hello\n", PERIOD_S);
    build(EAST, 0.15, -0.7, -0.1, 1.2);
    face(SOUTH);
    go((Vector){position.x, -0.55}, SOUTH);
    face(WEST);
    build(WEST, -0.55, 0.35, -0.25, -1.2);
    for (;;)
        drive(0, 0);
}
