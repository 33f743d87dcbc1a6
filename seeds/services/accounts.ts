import { IsEmail, IsInt } from 'class-validator';
import { MoreThanOrEqual, type DataSource } from 'typeorm';
import { Customer, type Address } from '../entities/customer';
import { Order } from '../entities/order';
import { daysAgo } from './clock';

export class Registration {
  @IsEmail() email!: string;
}

export class CustomerRequest {
  @IsInt() customerId!: number;
}

export class Accounts {
  constructor(private readonly dataSource: DataSource) {}

  async register({ email }: Registration, name: string, address: Address) {
    const customers = this.dataSource.getRepository(Customer);
    const known = await customers.findOne({ where: { email }, withDeleted: true });
    if (!known) {
      await customers.save({ email, name, address });
      return 'registered';
    }
    if (known.closedAt === null) return 'taken';
    await customers.restore(known.id);
    return 'reopened';
  }

  /** An account stays open while an order of its is waiting to be shipped. */
  async close({ customerId }: CustomerRequest) {
    if (await this.dataSource.manager.existsBy(Order, { customerId, status: 'paid' }))
      return 'orders pending';
    await this.dataSource.manager.softDelete(Customer, customerId);
    return 'closed';
  }

  /** A regular has had three orders of 50.00 or more shipped in the last 90 days. */
  async isRegular({ customerId }: CustomerRequest) {
    const orders = await this.dataSource.manager.countBy(Order, {
      customerId,
      status: 'shipped',
      totalCents: MoreThanOrEqual(5000),
      placedAt: MoreThanOrEqual(daysAgo(90)),
    });
    return orders >= 3;
  }
}
