#include "interpreter.h"

#include <unistd.h>

#include <cstring>
#include <utility>

#include "riffle/error.h"

namespace nb = nanobind;

namespace riffle {
namespace {

const char* class_name(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::User:
      return "UserError";
    case ErrorKind::Resource:
      return "ResourceError";
    case ErrorKind::Transient:
      return "TransientError";
    case ErrorKind::Interrupted:
      return "InterruptError";
    case ErrorKind::Internal:
      break;
  }
  return "InternalError";
}

}  // namespace

WithoutGil::~WithoutGil() {
  // Python ends a daemon thread that wants the GIL during shutdown by unwinding its stack, which
  // from a destructor would abort the process.
  while (was_running_ && Py_IsInitialized() == 0) pause();
  PyEval_RestoreThread(state_);
}

bool SignalWatch::may_continue() {
  if (PyThread_get_thread_ident() != main_thread_) return Py_IsInitialized() != 0;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() == 0) return true;
  raised_.emplace();
  return false;
}

void SignalWatch::rethrow() {
  if (!raised_) return;
  nb::python_error raised = std::move(*raised_);
  raised_.reset();
  throw std::move(raised);
}

void translate_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      // A message may quote a file's name or contents, which need not be UTF-8.
      const auto size = static_cast<Py_ssize_t>(std::strlen(error.what()));
      const nb::object message = nb::steal(PyUnicode_DecodeUTF8(error.what(), size, "replace"));
      const nb::object type = nb::module_::import_("riffle._errors").attr(class_name(error.kind()));
      PyErr_SetObject(type.ptr(), message.ptr());
    }
  });
}

}  // namespace riffle
