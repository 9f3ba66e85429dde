// The memory that the stepper adds to a stepped process, as offsets from its start. The dispatcher is at 0.
#pragma once

#define STEPPER_SLOTS 0x10000
#define STEPPER_LOG_ENTRIES 0x1000

// The dispatcher's own words.
#define STEPPER_RAX 0x1000
#define STEPPER_RCX 0x1008
#define STEPPER_RDX 0x1010
#define STEPPER_FLAGS 0x1018
#define STEPPER_NEXT 0x1020

#define STEPPER_TARGET 0x1028  // where the program goes on, in its own code
#define STEPPER_LOGGED 0x1030  // how many entries the log holds
#define STEPPER_LOG 0x1038     // 16 bits for each block that ran: its slot

// A hash table, in which a block's address is in the first free slot from its low 16 bits on.
#define STEPPER_TABLE 0x10000  // two words a slot: the block's address, and its copy's

#define STEPPER_COPIES 0x200000
#define STEPPER_SIZE 0x1000000
