import { ILike, In, LessThanOrEqual, MoreThan } from 'typeorm';
import { Case, Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Product } from '../entities/product';
import { Basket, ProductSearch } from '../services/catalog';

@Scenario({ input: ProductSearch })
export class Search {
  @Case()
  oneWithinBudget({ input, db, text }: Path<ProductSearch>) {
    const matching = { name: ILike(text`%${input.words}%`), listed: true };
    db.some(Product, { ...matching, priceCents: MoreThan(input.budgetCents) });
    return { affordable: db.one(Product, { ...matching, priceCents: LessThanOrEqual(input.budgetCents) }) };
  }
}

@Scenario({ input: Basket })
export class Availability {
  @Flow()
  basket({ input, db, when }: Path<Basket>) {
    const { productIds } = input;
    db.count(Product, { id: In(productIds) }, productIds.length);
    return when(db.count(Product, { id: In(productIds), stock: MoreThan(0) }), productIds.length, 'in stock');
  }
}

@Scenario()
export class Restock {
  @Case()
  nothingLow(path: Path) {
    path.db.some(Product, { listed: true });
    this.lowOnStock(path).none();
  }

  @Case()
  oneLow(path: Path) {
    return { low: this.lowOnStock(path).one() };
  }

  private lowOnStock({ db }: Path) {
    return db
      .query(Product, 'product')
      .where('product.stock <= product.reorderLevel')
      .andWhere('product.listed = :listed', { listed: true });
  }
}
