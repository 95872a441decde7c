// GNU's getopt_long, which Microsoft's C library lacks. MinGW uses this one too, so that it can be tested.
#ifndef HONE_PLATFORM_WINDOWS_GETOPT_H
#define HONE_PLATFORM_WINDOWS_GETOPT_H

enum { no_argument, required_argument, optional_argument };

struct option {
    const char *name;
    int has_arg;
    int *flag; // always NULL
    int val;
};

#define optarg hn_optarg
#define optind hn_optind
#define getopt_long hn_getopt_long

extern char *optarg;
extern int optind;

int getopt_long(int argc, char **argv, const char *letters, const struct option *options, int *index);

#endif
