// Carries out a Plan of _replay.py.
#ifndef JITC_PYTHON_PLAN_H_
#define JITC_PYTHON_PLAN_H_

#include <Python.h>

// Launches on the arrays and numbers in the list `leaves`, and gives the call's result. An error of
// the library's is handed to `raise_error`, as an address.
//
// Gives NULL, with no exception, if a number does not fit its parameter.
PyObject* run_plan(PyObject* plan, PyObject* leaves, PyObject* raise_error);

#endif  // JITC_PYTHON_PLAN_H_
