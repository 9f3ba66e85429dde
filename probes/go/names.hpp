// What the name of a Go function and its file tell.
#pragma once

#include <string>
#include <string_view>

namespace go {

std::string_view package_of(std::string_view function);

// Whether the function is in a package of the standard library.
bool is_standard(std::string_view function);
// Whether it is in one of those that wait on behalf of their caller, such as sync, net and bufio.
bool is_plumbing(std::string_view function);
// Whether the file belongs to a module that the program only depends on.
bool is_dependency(std::string_view file);

// The function that a closure was written in: "runtime.newproc" for "runtime.newproc.func1".
std::string_view enclosing_function(std::string_view function);

// The name to show: with "[...]" for the types of a generic function, as in Go's own tracebacks, and with the
// package that Go 1.27 leaves out for some of the runtime's closures.
std::string shown_name(std::string_view function, std::string_view file);

// Whether it is an atomic operation, which the compiler inlines.
bool is_atomic(std::string_view function);

}  // namespace go
