// Abseil includes <iostream>, whose set-up would bring 800 KB of locales into a program. The
// runtime uses no standard stream, so these stand in for std::ios_base::Init's constructor and
// destructor.
void SetUpStreams() asm("_ZNSt8ios_base4InitC1Ev");
void TearDownStreams() asm("_ZNSt8ios_base4InitD1Ev");

void SetUpStreams() {}
void TearDownStreams() {}
