import { IsInt, Max, Min } from 'class-validator';
import type { DataSource } from 'typeorm';
import { Order } from '../entities/order';
import { Review } from '../entities/review';

export class Rating {
  @IsInt() customerId!: number;
  @IsInt() productId!: number;
  @IsInt() @Min(1) @Max(5) stars!: number;
}

export class Reviews {
  constructor(private readonly dataSource: DataSource) {}

  /** Customers may review a product once, after it has been shipped to them. */
  async rate({ customerId, productId, stars }: Rating) {
    const received = await this.dataSource
      .createQueryBuilder(Order, 'purchase')
      .innerJoin('purchase.lines', 'line', 'line.productId = :productId', { productId })
      .where('purchase.customerId = :customerId', { customerId })
      .andWhere("purchase.status IN ('shipped', 'refunded')")
      .getExists();
    if (!received) return 'not a buyer';

    const reviews = this.dataSource.getRepository(Review);
    const subject = { author: { id: customerId }, product: { id: productId } };
    if (await reviews.existsBy(subject)) return 'already reviewed';
    await reviews.insert({ ...subject, stars });
    return 'published';
  }
}
