#include "cli.hpp"
#include "host.hpp"

int main(int argc, char** argv) { return cli::run(cli::program_arguments(argc, argv)); }
