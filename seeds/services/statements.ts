import { In, type DataSource } from 'typeorm';
import { Customer } from '../entities/customer';
import { Order } from '../entities/order';
import type { CustomerRequest } from './accounts';

const PAGE_SIZE = 5;

export class Statements {
  constructor(private readonly dataSource: DataSource) {}

  /** Pages count from 1, and start with the latest order. */
  history({ customerId }: CustomerRequest, page: number) {
    return this.dataSource.manager.find(Order, {
      where: { customerId },
      order: { placedAt: 'DESC' },
      skip: (page - 1) * PAGE_SIZE,
      take: PAGE_SIZE,
    });
  }

  /** Only a customer's latest order can be changed, until it ships. */
  async mayChangeOrder({ customerId }: CustomerRequest) {
    const latest = await this.dataSource.manager.findOne(Order, {
      where: { customerId },
      order: { placedAt: 'DESC' },
    });
    return latest?.status === 'paid';
  }

  /** Refunded orders count only for a customer who has asked for that. */
  async spent({ customerId }: CustomerRequest) {
    const { manager } = this.dataSource;
    const { settings } = await manager.findOneByOrFail(Customer, { id: customerId });
    const statuses: Order['status'][] = settings?.statement.includesRefunds
      ? ['shipped', 'refunded']
      : ['shipped'];
    return manager.sum(Order, 'totalCents', { customerId, status: In(statuses) });
  }

  /** The statuses in which a customer has 100.00 or more, the largest total first. */
  async largeTotals({ customerId }: CustomerRequest) {
    const totals = await this.dataSource.manager
      .createQueryBuilder(Order, 'purchase')
      .select('purchase.status', 'status')
      .addSelect('SUM(purchase.totalCents)', 'cents')
      .where('purchase.customerId = :customerId', { customerId })
      .groupBy('purchase.status')
      .having('SUM(purchase.totalCents) >= 10000')
      .orderBy('cents', 'DESC')
      .getRawMany<{ status: string }>();
    return totals.map(({ status }) => status);
  }
}
