import { LessThan, Not } from 'typeorm';
import { Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Order } from '../entities/order';
import { OrderRequest } from '../services/orders';

@Scenario({ input: OrderRequest })
export class Withdraw {
  @Flow()
  order({ input, db, when, now }: Path<OrderRequest>) {
    const order = db.one(Order, { id: input.orderId });
    if (when(order.status, 'paid')) return 'cancelled';
    if (when(order.status, Not('shipped'))) return 'already withdrawn';
    return when(order.placedAt, LessThan(now.minus({ days: 30 })), 'old') ? 'too late' : 'refunded';
  }
}

@Scenario()
export class Warehouse {
  /** Each path counts the same rows of the whole table, so no two can share a state. */
  @Flow()
  backlog({ db, when, now }: Path) {
    const late = db.count(Order, { status: 'paid', placedAt: LessThan(now.minus({ days: 2 })) });
    if (when(late, 0, 'clear')) return 'on time';
    return when(late, LessThan(5), 'under five') ? 'behind' : 'overwhelmed';
  }
}
