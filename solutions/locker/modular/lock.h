#pragma once

int fewest_moves(const char *from, const char *to);
