import { LessThan, MoreThan, MoreThanOrEqual } from 'typeorm';
import { Case, Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Customer } from '../entities/customer';
import { Order } from '../entities/order';
import { Product } from '../entities/product';
import { Purchase, ShippingRequest } from '../services/checkout';

@Scenario({ input: Purchase })
export class Buy {
  @Flow()
  product({ input, db, when, now }: Path<Purchase>) {
    const customer = db.one(Customer, { id: input.customerId });
    const product = db.findOne(Product, { id: input.productId, listed: true });
    if (!product) return 'not for sale';
    if (when(product.stock, LessThan(input.quantity), 'short')) return 'out of stock';
    const today = db.count(Order, { customer, placedAt: MoreThan(now.minus({ days: 1 })) });
    return when(today, MoreThanOrEqual(3), 'at daily limit') ? 'too many orders' : 'placed';
  }

  @Case()
  lastItems({ input, db }: Path<Purchase>) {
    const customer = db.one(Customer, { id: input.customerId });
    const product = db.one(Product, { id: input.productId, listed: true, stock: input.quantity });
    db.none(Order, { customer });
    return { customer, product };
  }
}

@Scenario({ input: ShippingRequest })
export class Shipping {
  /** No basket is both large and small, so two of the eight paths are dead. */
  @Flow()
  quote({ input, db, when }: Path<ShippingRequest>) {
    const { address } = db.one(Customer, { id: input.customerId });
    let cents = when(address.countryCode, 'NL', 'domestic') ? 400 : 900;
    if (when(input.basketCents, MoreThanOrEqual(10_000), 'large')) cents -= 400;
    if (when(input.basketCents, LessThan(1500), 'small')) cents += 200;
    return cents;
  }
}
