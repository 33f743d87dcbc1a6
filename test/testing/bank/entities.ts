import 'reflect-metadata';
import { Column, Entity, ManyToOne, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

/** A kept table. */
@Entity('currency')
export class Currency {
  @PrimaryColumn({ length: 3 }) code!: string;
}

@Entity('account')
export class Account {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 80 }) owner!: string;
  @Column('int') balance!: number;
  @ManyToOne(() => Currency, { nullable: false }) currency!: Currency;
}

@Entity('hold')
export class Hold {
  @PrimaryGeneratedColumn() id!: number;
  @Column() until!: Date;
}

export const entities = [Currency, Account, Hold];
