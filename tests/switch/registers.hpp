// Each architecture's registers.S loads registers from `registers_in`, does something, and stores them in
// `registers_out`. Its functions return the number of bytes so moved.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

using RegisterImage = std::array<std::uint8_t, 4096>;

extern "C" {
extern RegisterImage registers_in;
extern RegisterImage registers_out;

// The callee-saved registers, around a call.
std::size_t call_with_registers(void (*function)());

// Every register, the flags, and any red zone, around a preemptible loop that goes on until stop_spinning().
std::size_t spin_with_registers(int vector_bytes);
void start_spinning();
void stop_spinning();
}

// The width of this CPU's vector registers.
int widest_vector_bytes();

// Clears the bits that the flags register, which comes first in the image, cannot be given.
void make_flags_valid(RegisterImage& image);
