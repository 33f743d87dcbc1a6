import { Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Customer } from '../entities/customer';
import { Order } from '../entities/order';
import { Product } from '../entities/product';
import { Review } from '../entities/review';
import { Rating } from '../services/reviews';

@Scenario({ input: Rating })
export class Rate {
  @Flow()
  product({ input, db }: Path<Rating>) {
    const author = db.one(Customer, { id: input.customerId });
    const product = db.one(Product, { id: input.productId });
    const received = db
      .query(Order, 'purchase')
      .innerJoin('purchase.lines', 'line', 'line.productId = :productId', { productId: product.id })
      .where('purchase.customerId = :customerId', { customerId: author.id })
      .andWhere("purchase.status IN ('shipped', 'refunded')")
      .exists('received');
    if (!received) return 'not a buyer';
    return db.exists(Review, { author, product }) ? 'already reviewed' : 'published';
  }
}
