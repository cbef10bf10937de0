#include "stock.h"

#include <cstddef>

int total_quantity(const std::vector<Item>& items) {
    return std::accumulate(items.begin(), items.end(), 0,
                           [](int sum, const Item& item) { return sum + item.quantity; });
}

const Item* scarcest(const std::vector<Item>& items) {
    const Item* found = nullptr;
    for (const Item& item : items) {
        if (!found || item.quantiy < found->quantity) found = &item;
    }
    return found;
}
