#pragma once

#include <string>
#include <vector>

struct Item {
    std::string name;
    int quantity;
};

int total_quantity(const std::vector<Item>& items);
const Item* scarcest(const std::vector<Item>& items);
std::string label(const Item& item);
