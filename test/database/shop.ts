import { Column, Entity, ManyToOne, PrimaryGeneratedColumn } from 'typeorm';
import { groupOf } from './support';

@Entity()
export class Customer {
  @PrimaryGeneratedColumn() id!: number;
  @Column() name!: string;
}

@Entity()
export class Purchase {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int') total!: number;
  @ManyToOne(() => Customer, { nullable: false }) customer!: Customer;
}

export const SHOP = [Customer, Purchase];

export const ADA = groupOf({
  purchase: [{ id: 7, total: 30, customerId: 50 }],
  customer: [{ id: 50, name: 'Ada' }],
});
export const BO = groupOf({ customer: [{ id: 3, name: 'Bo' }] }, {}, 2);
