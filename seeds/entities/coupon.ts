import { Max, Min } from 'class-validator';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity()
export class Coupon {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 16, unique: true }) code!: string;
  @Column('int') @Min(1) @Max(90) percentOff!: number;
  @Column('int', { default: 0 }) @Min(0) @Max(100_000) minimumCents!: number;
  @Column('int') @Min(1) @Max(1000) usageLimit!: number;
  @Column() expiresAt!: Date;
}
