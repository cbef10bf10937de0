#include "stock.h"

std::string label(const Item& item) { return item.name + " x" + std::to_string(item.quantity); }
