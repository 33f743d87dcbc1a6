import { Max, Min } from 'class-validator';
import { Check, Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity()
@Check('stock >= 0')
export class Product {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 20, unique: true }) sku!: string;
  @Column({ length: 120 }) name!: string;
  @Column('int') @Min(1) @Max(500_000) priceCents!: number;
  @Column('int') @Max(10_000) stock!: number;
  @Column('int', { default: 5 }) @Min(0) @Max(100) reorderLevel!: number;
  @Column({ default: true }) listed!: boolean;
}
