import { IsEmail } from 'class-validator';
import { Column, DeleteDateColumn, Entity, PrimaryGeneratedColumn } from 'typeorm';

export class Address {
  @Column({ length: 80 }) city!: string;
  @Column({ length: 2 }) countryCode!: string;
}

export interface Settings {
  statement: { includesRefunds: boolean };
}

@Entity()
export class Customer {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 80 }) name!: string;
  @Column({ length: 120, unique: true }) @IsEmail() email!: string;
  @Column(() => Address) address!: Address;
  @Column('simple-json', { nullable: true }) settings!: Settings | null;
  @DeleteDateColumn() closedAt!: Date | null;
}
