// oxlint-disable import/no-cycle -- the two sides of a relation name each other
import { Max, Min } from 'class-validator';
import { Column, Entity, ManyToOne, OneToMany, PrimaryGeneratedColumn, type Relation } from 'typeorm';
import { Coupon } from './coupon';
import { Customer } from './customer';
import { OrderLine } from './order-line';

const STATUSES = ['paid', 'shipped', 'cancelled', 'refunded'] as const;

@Entity('orders')
export class Order {
  @PrimaryGeneratedColumn() id!: number;
  @Column() customerId!: number;
  @ManyToOne(() => Customer, { nullable: false }) customer!: Relation<Customer>;
  @ManyToOne(() => Coupon) coupon!: Relation<Coupon> | null;
  @OneToMany(() => OrderLine, (line) => line.order) lines!: Relation<OrderLine>[];
  @Column('simple-enum', { enum: STATUSES }) status!: (typeof STATUSES)[number];
  @Column('int') @Min(0) @Max(10_000_000) totalCents!: number;
  @Column() placedAt!: Date;
}
