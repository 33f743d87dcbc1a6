// oxlint-disable import/no-cycle -- the two sides of a relation name each other
import { Max, Min } from 'class-validator';
import { Column, Entity, ManyToOne, PrimaryColumn, type Relation } from 'typeorm';
import { Order } from './order';
import { Product } from './product';

@Entity()
export class OrderLine {
  @PrimaryColumn() orderId!: number;
  @PrimaryColumn() productId!: number;
  @ManyToOne(() => Order, (order) => order.lines) order!: Relation<Order>;
  @ManyToOne(() => Product) product!: Relation<Product>;
  @Column('int') @Min(1) @Max(20) quantity!: number;
}
