import { ArrayMinSize, IsInt, Length, Max, Min } from 'class-validator';
import { ILike, In, LessThanOrEqual, MoreThan, type DataSource } from 'typeorm';
import { Product } from '../entities/product';

export class ProductSearch {
  @Length(3, 20) words!: string;
  @IsInt() @Min(100) @Max(500_000) budgetCents!: number;
}

export class Basket {
  @ArrayMinSize(2) @IsInt({ each: true }) productIds!: number[];
}

export class Catalog {
  constructor(private readonly dataSource: DataSource) {}

  search({ words, budgetCents }: ProductSearch) {
    return this.dataSource.manager.findBy(Product, {
      name: ILike(`%${words}%`),
      priceCents: LessThanOrEqual(budgetCents),
      listed: true,
    });
  }

  async isAvailable({ productIds }: Basket) {
    const inStock = await this.dataSource.manager.countBy(Product, {
      id: In(productIds),
      stock: MoreThan(0),
    });
    return inStock === productIds.length;
  }

  toReorder() {
    return this.dataSource
      .createQueryBuilder(Product, 'product')
      .where('product.stock <= product.reorderLevel')
      .andWhere('product.listed = :listed', { listed: true })
      .getMany();
  }
}
