import { IsNull, MoreThanOrEqual } from 'typeorm';
import { Case, Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Customer } from '../entities/customer';
import { Order } from '../entities/order';
import { CustomerRequest, Registration } from '../services/accounts';

@Scenario({ input: Registration })
export class SignUp {
  @Flow()
  register({ input, db, when }: Path<Registration>) {
    const known = db.findOne(Customer, { where: { email: input.email }, withDeleted: true });
    if (!known) return 'registered';
    return when(known.closedAt, IsNull(), 'open') ? 'taken' : 'reopened';
  }
}

@Scenario({ input: CustomerRequest })
export class Account {
  @Flow()
  close({ input, db }: Path<CustomerRequest>) {
    const customer = db.one(Customer, { id: input.customerId });
    return db.exists(Order, { customer, status: 'paid' }, 'pending') ? 'orders pending' : 'closed';
  }

  @Case()
  regular(path: Path<CustomerRequest>) {
    this.hasQualifyingOrders(path, 3);
  }

  @Case()
  oneOrderShort(path: Path<CustomerRequest>) {
    this.hasQualifyingOrders(path, 2);
  }

  private hasQualifyingOrders({ input, db, now }: Path<CustomerRequest>, count: number) {
    db.count(
      Order,
      {
        customerId: input.customerId,
        status: 'shipped',
        totalCents: MoreThanOrEqual(5000),
        placedAt: MoreThanOrEqual(now.minus({ days: 90 })),
      },
      count,
    );
  }
}
