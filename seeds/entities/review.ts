import { Max, Min } from 'class-validator';
import { Column, Entity, ManyToOne, PrimaryGeneratedColumn, Unique, type Relation } from 'typeorm';
import { Customer } from './customer';
import { Product } from './product';

@Entity()
@Unique(['author', 'product'])
export class Review {
  @PrimaryGeneratedColumn() id!: number;
  @ManyToOne(() => Customer, { nullable: false }) author!: Relation<Customer>;
  @ManyToOne(() => Product, { nullable: false }) product!: Relation<Product>;
  @Column('int') @Min(1) @Max(5) stars!: number;
}
