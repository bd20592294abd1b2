#pragma once

#include <vector>

/// The weights w that minimise |X w - y|² + penalty |w|². `x` has the rows of X, one after another.
std::vector<double> fit(const std::vector<double>& x, const std::vector<double>& y, double penalty);

/// Starts cuBLAS and cuSOLVER on the current device, or throws why they cannot start.
void start();
