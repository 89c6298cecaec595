from limits import MAX_ITEMS


def cancel(user, order):
    if order.owner != user.id:
        raise PermissionError(order.id)
    order.cancelled = True


def total(items):
    return sum(item.price for item in items[:MAX_ITEMS])


def average(items):
    return total(items) / len(items)
