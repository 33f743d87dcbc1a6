import {
  Check,
  Column,
  CreateDateColumn,
  Entity,
  ManyToOne,
  PrimaryGeneratedColumn,
  Unique,
  UpdateDateColumn,
} from 'typeorm';

export enum Tier {
  Basic = 'basic',
  Gold = 'gold',
}

interface Limits {
  seats: number;
}

export interface Settings extends Limits {
  theme: 'light' | 'dark';
  contact: { email: string; phone?: string };
  tags: string[];
  note?: string;
}

@Entity('club')
export class Club {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ unique: true, length: 80 }) name!: string;
  @Column({ default: false }) closed!: boolean;
  @Column('varchar', { length: 20 }) tier!: Tier;
  @Column('simple-json') settings!: Settings;
}

@Entity('member')
@Unique(['club', 'email'])
export class Member {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 80 }) firstName!: string;
  @Column({ length: 80 }) lastName!: string;
  @Column({ length: 120 }) email!: string;
  @Column('varchar', { length: 20 }) role!: 'reader' | 'admin' | 'owner';
  @Column({ default: false }) banned!: boolean;
  @Column('int') points!: number;
  @Column('varchar', { nullable: true, length: 80 }) secret!: string | null;
  @Column({ type: Date, nullable: true }) leftAt!: Date | null;
  @CreateDateColumn() createdAt!: Date;
  @UpdateDateColumn() updatedAt!: Date;
  @ManyToOne(() => Club, { nullable: false }) club!: Club;
}

@Entity('fee')
@Check(`status <> 'paid' OR receipt IS NOT NULL`)
export class Fee {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ default: 'open', length: 20 }) status!: string;
  @Column('int', { nullable: true }) receipt!: number | null;
  @ManyToOne(() => Member, { nullable: false }) member!: Member;
  @ManyToOne(() => Club, { nullable: false }) club!: Club;
}

export const CLUB = [Club, Member, Fee];
