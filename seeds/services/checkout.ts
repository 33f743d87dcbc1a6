import { IsInt, Max, Min } from 'class-validator';
import { MoreThan, type DataSource } from 'typeorm';
import { Customer } from '../entities/customer';
import { Order } from '../entities/order';
import { OrderLine } from '../entities/order-line';
import { Product } from '../entities/product';
import { daysAgo } from './clock';

export class Purchase {
  @IsInt() customerId!: number;
  @IsInt() productId!: number;
  @IsInt() @Min(1) @Max(20) quantity!: number;
}

export class ShippingRequest {
  @IsInt() customerId!: number;
  @IsInt() @Min(1) @Max(1_000_000) basketCents!: number;
}

export class Checkout {
  constructor(private readonly dataSource: DataSource) {}

  /** To slow down fraud, a customer may place three orders a day. */
  async buy({ customerId, productId, quantity }: Purchase) {
    return this.dataSource.transaction(async (manager) => {
      const product = await manager.findOneBy(Product, { id: productId, listed: true });
      if (!product) return 'not for sale';
      if (product.stock < quantity) return 'out of stock';
      const today = await manager.countBy(Order, { customerId, placedAt: MoreThan(daysAgo(1)) });
      if (today >= 3) return 'too many orders';

      const totalCents = product.priceCents * quantity;
      const order = manager.create(Order, { customerId, totalCents, status: 'paid', placedAt: new Date() });
      await manager.save(order);
      await manager.insert(OrderLine, { orderId: order.id, productId, quantity });
      await manager.decrement(Product, { id: productId }, 'stock', quantity);
      return 'placed';
    });
  }

  async shippingCents({ customerId, basketCents }: ShippingRequest) {
    const { address } = await this.dataSource.manager.findOneByOrFail(Customer, { id: customerId });
    let cents = address.countryCode === 'NL' ? 400 : 900;
    if (basketCents >= 10_000) cents -= 400;
    if (basketCents < 1500) cents += 200;
    return cents;
  }
}
