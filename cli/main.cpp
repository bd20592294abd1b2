#include "cli.hpp"
#include "host.hpp"

int main(int count, char** values) { return cli::run(cli::arguments_of(count, values)); }
