import { IsInt } from 'class-validator';
import { LessThan, type DataSource } from 'typeorm';
import { Order } from '../entities/order';
import { daysAgo } from './clock';

export class OrderRequest {
  @IsInt() orderId!: number;
}

export class Orders {
  constructor(private readonly dataSource: DataSource) {}

  /** An order can be cancelled until it is shipped, and returned for 30 days from when it was placed. */
  async withdraw({ orderId }: OrderRequest) {
    const orders = this.dataSource.getRepository(Order);
    const order = await orders.findOneByOrFail({ id: orderId });
    if (order.status === 'paid') {
      await orders.update(orderId, { status: 'cancelled' });
      return 'cancelled';
    }
    if (order.status !== 'shipped') return 'already withdrawn';
    if (order.placedAt < daysAgo(30)) return 'too late';
    await orders.update(orderId, { status: 'refunded' });
    return 'refunded';
  }

  /** How the warehouse is doing, by the orders that have waited for more than two days. */
  async backlog() {
    const late = await this.dataSource.manager.countBy(Order, {
      status: 'paid',
      placedAt: LessThan(daysAgo(2)),
    });
    if (late === 0) return 'on time';
    return late < 5 ? 'behind' : 'overwhelmed';
  }
}
