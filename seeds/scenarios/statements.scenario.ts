import { Case, Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Customer } from '../entities/customer';
import { Order } from '../entities/order';
import { CustomerRequest } from '../services/accounts';

@Scenario({ input: CustomerRequest })
export class Statement {
  @Case()
  secondPage({ input, db }: Path<CustomerRequest>) {
    const where = { customerId: input.customerId };
    return { page: db.many(Order, { where, order: { placedAt: 'DESC' }, skip: 5, take: 5 }, 2) };
  }

  @Flow()
  change({ input, db, when }: Path<CustomerRequest>) {
    const latest = db.first(Order, { where: { customerId: input.customerId }, order: { placedAt: 'DESC' } });
    return when(latest.status, 'paid', 'waiting');
  }

  @Flow()
  spent({ input, db, guard, when }: Path<CustomerRequest>) {
    const customer = db.one(Customer, { id: input.customerId });
    guard(db.sum(Order, 'totalCents', { customer, status: 'shipped' }), 12_000);
    guard(db.sum(Order, 'totalCents', { customer, status: 'refunded' }), 500);
    return when(customer.settings.statement.includesRefunds, true, 'with refunds') ? 12_500 : 12_000;
  }

  @Case()
  largeTotals({ input, db }: Path<CustomerRequest>) {
    return db
      .query(Order, 'purchase')
      .select('purchase.status', 'status')
      .addSelect('SUM(purchase.totalCents)', 'cents')
      .where('purchase.customerId = :customerId', { customerId: input.customerId })
      .groupBy('purchase.status')
      .having('SUM(purchase.totalCents) >= 10000')
      .orderBy('cents', 'DESC')
      .rawMany<{ status: string }>(2);
  }
}
