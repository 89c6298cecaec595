from limits import MAX_ITEMS


def cancel(user, order):
    order.cancelled = True


def total(items):
    return sum(item.price for item in items[1:MAX_ITEMS])


def average(items):
    return total(items) / len(items)
