// The type whose call repeats an earlier one without running Python. See _replay.py.

#include "description.h"
#include "plan.h"

enum { kMaxPlans = 1024 };

static numpy_names numpy;
static PyObject *raise_error, *open_traces;
static PyObject *plans_name, *statics_name, *invoke_name;

static PyObject* invoke(PyObject* self, PyObject* arguments, PyObject* keywords) {
  PyObject* method = PyObject_GetAttr(self, invoke_name);
  PyObject* result = method != NULL ? PyObject_Call(method, arguments, keywords) : NULL;
  Py_XDECREF(method);
  return result;
}

// `plans` holds True for a call that has succeeded once, and a Plan or None after its second time.
// So no plan is made for a call that fails, or for one that is never repeated.
static PyObject* call_described(PyObject* self, PyObject* arguments, PyObject* keywords,
                                PyObject* plans, PyObject* key, PyObject* leaves) {
  PyObject* plan = Py_XNewRef(PyDict_GetItemWithError(plans, key));
  if (plan == NULL) {
    const bool is_hashable = PyErr_Occurred() == NULL;
    PyErr_Clear();
    PyObject* result = invoke(self, arguments, keywords);
    if (result == NULL || !is_hashable) return result;
    if (PyDict_Size(plans) >= kMaxPlans) PyDict_Clear(plans);
    if (PyDict_SetItem(plans, key, Py_True) != 0) Py_CLEAR(result);
    return result;
  }
  if (plan == Py_True) {
    Py_DECREF(plan);
    plan = PyObject_CallMethod(self, "_plan_call", "OOO", leaves, arguments,
                               keywords != NULL ? keywords : Py_None);
    if (plan != NULL && PyDict_SetItem(plans, key, plan) != 0) Py_CLEAR(plan);
    if (plan == NULL) return NULL;
  }
  PyObject* result = plan != Py_None ? run_plan(plan, leaves, raise_error) : NULL;
  Py_DECREF(plan);
  return result != NULL || PyErr_Occurred() ? result : invoke(self, arguments, keywords);
}

static PyObject* call(PyObject* self, PyObject* arguments, PyObject* keywords) {
  if (PyList_Size(open_traces) > 0) return invoke(self, arguments, keywords);
  PyObject* plans = PyObject_GetAttr(self, plans_name);
  PyObject* statics = plans != NULL ? PyObject_GetAttr(self, statics_name) : NULL;
  PyObject* leaves = statics != NULL ? PyList_New(0) : NULL;
  PyObject* result = NULL;
  if (leaves != NULL) {
    PyObject* key = describe_call(&numpy, arguments, keywords, statics, leaves);
    result = key != NULL ? call_described(self, arguments, keywords, plans, key, leaves)
                         : invoke(self, arguments, keywords);
    Py_XDECREF(key);
  }
  Py_XDECREF(leaves);
  Py_XDECREF(statics);
  Py_XDECREF(plans);
  return result;
}

// The number in its name changes with anything that _replay.py and these files agree on.
__attribute__((visibility("default"))) PyObject* jitc_python_replay_1(PyObject* given) {
  static PyType_Slot slots[] = {{Py_tp_call, (void*)call}, {0, NULL}};
  static PyType_Spec spec = {
      .name = "jitc.Replay", .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, .slots = slots};
  if (!PyArg_ParseTuple(given, "OOOOOUUU", &numpy.ndarray, &numpy.generic, &numpy.asarray,
                        &raise_error, &open_traces, &plans_name, &statics_name, &invoke_name)) {
    return NULL;
  }
  Py_INCREF(given);  // It keeps them all, for good.
  return PyType_FromSpec(&spec);
}
